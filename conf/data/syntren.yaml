about: Ten gene-expression sets of 500 rows and 20 nodes (Table 6 is the first; Van den Bulcke et al., 2006)
label: SynTReN
_target_: dagbench.data.published.Syntren
revision: 2
instance: 1
archive:
  _target_: dagbench.data.published.Archive
  file: syntren_p20.zip
  sha256: ff866971370d6b6eb9648845d69eb81ec5ad9d3640cb33794f876552dc29fe51
  sets: 10
