about: Tables 1 to 6 of the DAG-Diffusion paper, with its numbers beside these
kind: set
views: [table1, table2, table3, table4, table5, table6]
