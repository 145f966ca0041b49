defaults: [chamber, _self_]
about: The light tunnel with 20 more experiments of 1,000 rows, one on each column (CC BY 4.0)
label: Light tunnel (interventional)
revision: 2
tables: # a change to a sensor's setting, t_* or v_*, is a soft intervention on that sensor
  - path: task_a1/uniform_reference.csv
    sha256: dabfabf99e7919941a761335c813063b243f35e0302eb53cfdf69d7c9368719f
  - path: task_a2/uniform_blue_strong.csv
    sha256: c450b6a2b929c1cfaabed8738e22110e8752cccba41628e62f146456eb22ed5e
    targets: [blue]
  - path: task_a2/uniform_green_strong.csv
    sha256: e7eeeb4bc3f0535e5dcab2844a00ae29cf43ac19f2efb736dce9e314a990a2eb
    targets: [green]
  - path: task_a2/uniform_l_11_mid.csv
    sha256: f5c9c1bfc6172bfa2374ee50703eec9106536eb4555b3a7d6e382678a05bcaf4
    targets: [l_11]
  - path: task_a2/uniform_l_12_mid.csv
    sha256: d4bd24337bd4606b1c35ce890d79e38473ab63171dee0e7ec0cd01998fcc5265
    targets: [l_12]
  - path: task_a2/uniform_l_21_mid.csv
    sha256: 5f348035f06fdef6aa1ba7fafc6f6fb3565eafb83e0f501a185fab506f478487
    targets: [l_21]
  - path: task_a2/uniform_l_22_mid.csv
    sha256: 3f95289f68e43725614ee638fed5bc4ac000a90d8228b88c116267ee1b599f6a
    targets: [l_22]
  - path: task_a2/uniform_l_31_mid.csv
    sha256: 9ea800e56f6806128fdb6336ddc89361464ff027122199c1d1598555fc484494
    targets: [l_31]
  - path: task_a2/uniform_l_32_mid.csv
    sha256: 52ffa9608fa6885c51f334d43fc7cf92321989c7d34361e867f40c53891b8140
    targets: [l_32]
  - path: task_a2/uniform_pol_1_strong.csv
    sha256: a676a2b6839d847daf6aa9d108ab358fd9f8320e4f38b92d5cbb32f3f2ff02a4
    targets: [pol_1]
  - path: task_a2/uniform_pol_2_strong.csv
    sha256: 01e92f4bc9e834dbeaa95119c94aefeaa5aafe9a685acebd746e9f1828444d8b
    targets: [pol_2]
  - path: task_a2/uniform_red_strong.csv
    sha256: 622cf3a6f45ea7e766702b3c1c71f0bc61b49d20c399cfe8b7a04701e7d9758e
    targets: [red]
  - path: task_a2/uniform_t_ir_1_strong.csv
    sha256: d40bb49503495d3e72ae3282ddcb6811a65fcfab75da7ff63f87c7eaaac18fd4
    targets: [ir_1]
  - path: task_a2/uniform_t_ir_2_strong.csv
    sha256: 73a301af86c112adb1bd6a09edacf95e1aba1666a20010b47b8fda0d00f73849
    targets: [ir_2]
  - path: task_a2/uniform_t_ir_3_strong.csv
    sha256: fa77f093901e133608c77632f1b0121bd54ff3dbb80cd37b8d44ff0377e20b8b
    targets: [ir_3]
  - path: task_a2/uniform_t_vis_1_strong.csv
    sha256: f9e1cd1f1540c29cb2580928c774fcf59c7b13eadab80e248dcc383ccf9d455b
    targets: [vis_1]
  - path: task_a2/uniform_t_vis_2_strong.csv
    sha256: 252e85215cda1c01e74f54e27a71ab3ff8714a915f641d4be387f4a0c74b39b9
    targets: [vis_2]
  - path: task_a2/uniform_t_vis_3_strong.csv
    sha256: b828877f317dc16fc2689eccd7cca96a4b6e553d6856899a8c29aed21a03d181
    targets: [vis_3]
  - path: task_a2/uniform_v_angle_1_strong.csv
    sha256: 5781a9d67ce9a7d94e8cfefb7f9b14dea71026c03458b244da208844ccf4927f
    targets: [angle_1]
  - path: task_a2/uniform_v_angle_2_strong.csv
    sha256: ce6096816e497ffa61d0603e673bcbfaa138d8a17fb9172ccded957f4e5414b1
    targets: [angle_2]
  - path: task_a2/uniform_v_c_strong.csv
    sha256: ff1a9720f21f4c3a6408c3ba9cf72fb63a8fba9758b0b117c60750cacd50752a
    targets: [current]
