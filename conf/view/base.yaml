# What every view starts from.
order: [diffusion, diffusion_paper, pc, cam, ica_lingam, dag_gnn, gran_dag, notears, notears_mlp, gae, diffan,
  empty, random, var_sort, r2_sort]
remarks:
  - when: {method: diffusion}
    say: "{methods} has additions that its paper does not: multidimensional g, and pruning by significance."
  - when: {method: [score, nogam]}
    say: "{methods}: the score is estimated in another way than published."
  - when: {notes.residue: false}
    say: "Ordered by masking alone, without the residue: {methods} at {nodes} nodes."
  - when: {stop: step cap}
    say: "Some fits hit their step cap: {methods} at {nodes} nodes."
  - when: {unrepeatable: true}
    say: "The same seed can give another graph with {methods}."
  - when: {observational_rows!: null}
    say: "Where there are interventions, {methods} used the observational rows alone."
  - when: {cyclic: true}
    say: "Some graphs have a cycle: {methods} at {nodes} nodes."
