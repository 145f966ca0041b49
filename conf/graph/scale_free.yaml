about: Preferential attachment
label: Scale-free
_target_: dagbench.data.parts.ScaleFree
