about: One of the nine conditions of the Sachs data alone, with data.block=N; 2 to 9 are for development
label: Sachs (one condition)
citation: Sachs et al., 2005
licence: MIT, for the cdt package's copy
_target_: dagbench.data.published.SachsBlock
revision: 1
block: 2 # 1 is data=sachs
