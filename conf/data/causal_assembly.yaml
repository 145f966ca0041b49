about: A production line, 500 semi-synthetic rows of 98 columns and 485 edges (causalAssembly; AGPL-3.0)
label: causalAssembly
citation: Göbler et al., 2024
licence: AGPL-3.0
_target_: dagbench.data.measured.AssemblyLine
revision: 1
station: null # the whole line; or 1 to 5
origin:
  address: https://raw.githubusercontent.com/boschresearch/causalAssembly/8da3729e6383f0e1cbe7740bb6ab7ac4977ac7f9/data/
  folder: causal_assembly
truth:
  path: ground_truth/ground_truth.json
  sha256: 86378888c66089aebb94616dce121b5e8400414112eb221b78dff3a4ca84cab8
tables:
  - path: data_sets/n_500_synthdata/assembly_line_500.csv
    sha256: afc079bfca962a4746afd316713743d7702ebc7ea00f98255cd8289d72ecef0e
