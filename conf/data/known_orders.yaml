about: Eight measured tables with model-labelled tiers and no true graph, with data.table=NAME (CC0)
label: Known orders
citation: The repository cmu-phil/example-causal-datasets, and each table's authors
licence: CC0, for the repository's copies
_target_: dagbench.data.partly_known.PartlyKnown
revision: 1
table: adult
samples: null # all rows; or the most to take, which the seed chooses
missing: keep # or drop, for the rows that have a missing cell
neutral: {samples: null, missing: keep}
origin:
  address: https://raw.githubusercontent.com/cmu-phil/example-causal-datasets/a23adc349a23fc34d258193b45c60522ca6355b4/real/
  folder: known_orders
tables: # the tiers are model-labelled, from the columns' meanings; earliest first, and "*" is every other column
  adult: # for development
    path: adult/data/adult.data.mixed.maximum.50.json.txt
    sha256: e420bf95a757470a8e37684a3ff7e6c8e4b7fd06dc836d99da64ca09457df45e
    tiers: [[age, race, sex], ["*"]]
    left_out: [fnlwgt, educ, nat-count]
    categorical: [workclass, mar-stat, occup, relat, race, sex, Income]
    discrete: [educ-num]
  red_wine: # for development
    path: wine-quality/data/winequality-red.continuous.txt
    sha256: 3b4dc8fcf0ff171f3112a5f2c8532c811e624410ec8f2224ba4378cb2638557c
    tiers: [["*"], [density, pH], [quality]]
    discrete: [quality]
  pima: # for development
    path: pima-diabetes/data/pima-diabetes.mixed.maximum.2.txt
    sha256: bef35657c3baddd6539e33e16ab1635078906804048854a649f634c71d267d1e
    tiers: [[Age, DiabetesPedigreeFunction], ["*"]]
    categorical: [Outcome]
    discrete: [Pregnancies]
  auto_mpg: # for development
    path: auto-mpg/data/auto-mpg.data.mixed.max.3.categories.txt
    sha256: 39f5d63ccbc84fcc0cfb1e8e94e762da89e09a6a2ec79adbac5403a4843e7f42
    tiers: [[modelyear, origin], ["*"], [acceleration, mpg]]
    categorical: [origin]
    discrete: [cylinders, modelyear]
  airfoil: # for reporting only
    path: airfoil-self-noise/data/airfoil-self-noise.continuous.txt
    sha256: a4b67505448b44375383feed4af3e7e80bfd4dac87d82710031dfecbf4674077
    tiers: [[Attack, Chord, Velocity], [Displacement], [Pressure]] # nothing is known of Frequency
  seoul_bikes: # for reporting only
    path: seoul-bike/data/seoul-bike.mixed.maximum.4.txt
    sha256: a7e32e926f2e8733b69fb0e050eead749bf7a7c508ef627c928cf1bfcf7d018e
    tiers: [[Hour, Season, Holiday], ["*"], [RentedBikeCount]]
    left_out: [FunctioningDay]
    categorical: [Season, Holiday]
    discrete: [Hour]
  galton: # for reporting only
    path: galton-stature/data/galton-stature.mixed.txt
    sha256: af17fe9885677142b1e658018a206bf6b6e89585b164e037d5aa2913806e1d42
    tiers: [[father, mother, Gender], [Height]]
    left_out: [family]
    categorical: [Gender]
  yacht: # for reporting only
    path: yacht-hydrodynamics/data/yacht.hydrodynamics.continuous.txt
    sha256: 5044f9670c8579f15404a88b3be0db14939b9f69fa5c44d43686b82d7931d299
    tiers: [["*"], [res-resist]]
