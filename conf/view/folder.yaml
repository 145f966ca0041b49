about: A folder's own tables, and the figures of its report; those that it has no fits for are left out
kind: set
views: [leaderboard, by_data, by_violation, by_intervention, table1, table2, table3, table4, table5, table6,
  versus_paper_counts, versus_paper, versus_gran_dag, shd_differences, f1_differences, equal_pruning, time,
  shd_cpdag, sid]
figures: [accuracy_and_time, ranks, sample_size, violations, reliability, graphs, training]
