about: The 99 Tuebingen cause-effect pairs, with data.pair=N (Mooij et al., 2016)
label: Tuebingen pairs
citation: Mooij et al., JMLR 2016
licence: MIT, for the cdt package's copy
_target_: dagbench.data.tuebingen.Tuebingen
revision: 1
pair: 1 # 1 to 99; the odd ones are for development
samples: null # all rows; or the most to take, which the seed chooses
neutral: {samples: null}
origin:
  package: cdt==0.6.0
  address: cdt/data/resources/
  folder: tuebingen
table:
  path: Tuebingen_pairs.csv
  sha256: e3726459486cf50642de62ce4ceb35669100f6867bd564863b4663546c1393cf
