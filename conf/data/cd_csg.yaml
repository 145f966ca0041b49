about: Six measured tables of 4 to 9 columns with some known edges, with data.table=NAME (CD-CSG; MIT)
label: CD-CSG
citation: The CD-CSG repository (LawrenceZhao9676), and each table's authors
licence: MIT, for the repository's copies
_target_: dagbench.data.partly_known.PartlyKnown
revision: 1
table: abalone
samples: null # all rows; or the most to take, which the seed chooses
neutral: {samples: null}
origin:
  address: https://raw.githubusercontent.com/LawrenceZhao9676/CD-CSG/22e944d345b1610b0fdeff26a09246cf5b5c1227/real-world%20data/
  folder: cd_csg
tables: # the files have no headers, so the names are model-labelled
  abalone: # for development
    path: abalone.txt
    sha256: 8d8964eaf552285f24acfd39cd25c88b2a0ed45378f47c920a94b435e33d3ef3
    names: [rings, length, diameter, height, whole_weight, shucked_weight, viscera_weight, shell_weight]
    discrete: [rings]
    truth:
      path: abalone_gt.txt
      sha256: a0be85fe6af56fb845ded65466f12afc7f2ba0bd4e5a41a9ff195dedc4daf79d
  auto_mpg: # for development
    path: autompg.txt
    sha256: 75e12c253a86eea80bc2f736957fa375bbd13ed601e6be2607556ceced55b47d
    names: [displacement, horsepower, weight, mpg]
    truth:
      path: autompg_gt.txt
      sha256: 25fbde4253f18ce581fcbee97ce89c9b23cbbceb23f6de91dcd6efe3ba637e98
  arrhythmia: # for reporting only
    path: cad.txt
    sha256: 9ad5e8ceba479f5b25902fb750a3373128d730de5ca3d2a6126f025942d2e66a
    names: [age, height, weight, heart_rate]
    truth:
      path: cad_gt.txt
      sha256: 58e270f46123e5b60dbeed0c38c245330bf3dbb2f819072b2b26a2be00ae07f8
  concrete: # for reporting only
    path: concrete.txt
    sha256: c4ffee1fc68a182a10f11f510be7185871f4cfae40301c650b26b350ac106b3e
    names: [cement, slag, fly_ash, water, superplasticizer, coarse_aggregate, fine_aggregate, age, strength]
    truth:
      path: concrete_gt.txt
      sha256: 61080a8d9185f7e6376a2545902eb8e70c5be2a8f83302a86b7b05651f702635
  weather: # for reporting only
    path: dwd.txt
    sha256: 2636ebec05c805068ae6488828ed03488cfd5db9117abc857c3ad38dfc16614f
    names: [altitude, temperature, precipitation, longitude, sunshine]
    truth:
      path: dwd_gt.txt
      sha256: 482c9b87ee1117dbd2f59df0ebd336326bf8f41a699e4d752dbd748816b5370d
  ozone: # for reporting only
    path: ozone.txt
    sha256: 47670f1e366f8114a3f1628feee464f3be29a5640a482d83b7fd5c83799c7317
    names: [wind_speed, radiation, temperature, ozone]
    truth:
      path: ozone_gt.txt
      sha256: 25fbde4253f18ce581fcbee97ce89c9b23cbbceb23f6de91dcd6efe3ba637e98
