about: The latencies of a web application's services, 589 measured rows in time order (PetShop; CC BY 4.0)
label: PetShop
citation: Hardt et al., CLeaR 2024
licence: CC BY 4.0
_target_: dagbench.data.petshop.PetShop
revision: 1
samples: null # all rows; or the most to take, which the seed chooses
missing: keep # or drop, for the rows that have a missing cell
neutral: {samples: null, missing: keep}
origin:
  address: https://raw.githubusercontent.com/amazon-science/petshop-root-cause-analysis/1c5992dc46a02c988a027e2219036d59e8158a91/dataset/low_traffic/
  folder: petshop
metrics:
  path: noissue/metrics.csv
  sha256: 2b71704c2f02e4bf7fc3f5f792a8c5c0635bd5a2acfbaf2a6ab02a3de71aa469
calls:
  path: graph.csv
  sha256: 8b14487ad2d8c5c518e1012157ab0711ff14e712167310f4170b7118b6b9182b
