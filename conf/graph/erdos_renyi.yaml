about: Each pair is joined with the same probability
label: Erdős-Rényi
_target_: dagbench.data.parts.ErdosRenyi
