about: Protein signalling under seven conditions, 5,846 rows of logarithms with five targets (Sachs et al., 2005)
label: Sachs (interventional)
citation: Sachs et al., 2005
licence: MIT, for the cdt package's copy
_target_: dagbench.data.published.SachsConditions
revision: 2
conditions: # in the file's order
  - {rows: 853, targets: []}
  - {rows: 902, targets: []}
  - {rows: 911, targets: [Akt]}
  - {rows: 723, targets: [PKC]}
  - {rows: 810, targets: [PIP2]}
  - {rows: 799, targets: [Mek]}
  - {rows: 848, targets: [PIP3]}
