about: Protein signalling, 853 measured rows and 17 edges (Table 5; Sachs et al., 2005)
label: Sachs
_target_: dagbench.data.published.Sachs
revision: 2
