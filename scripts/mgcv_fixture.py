"""Store mgcv's answers for the regressions of tests/test_splines.py. Needs R with mgcv; the tests do not."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

TESTS = Path(__file__).parents[1] / "tests"
sys.path.insert(0, str(TESTS))
from helpers import regression_case  # noqa: E402

R_PROGRAM = """
data <- read.table(commandArgs(TRUE)[1]); p <- ncol(data) - 1
k <- min(10, ceiling(nrow(data) / (3 * p)))
model <- mgcv::gam(as.formula(paste("V1 ~", paste0("s(V", 1 + 1:p, ", k=", k, ")", collapse="+"))), data=data)
cat(mean(residuals(model)^2), sum(model$edf), summary(model)$s.pv)
"""


def mgcv(X: np.ndarray) -> dict[str, object]:
    """Return the mean squared error, degrees of freedom and p-values of mgcv's fit of column 0 on the others."""
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(data := Path(folder, "data.txt"), X)
        Path(folder, "fit.R").write_text(R_PROGRAM)
        printed = subprocess.check_output(["Rscript", Path(folder, "fit.R"), data])
    error, edf, *p_values = map(float, printed.split())
    return {"mean_squared_error": error, "edf": edf, "p_values": p_values}


if __name__ == "__main__":
    answers = [json.dumps(mgcv(regression_case(seed))) for seed in range(24)]
    (TESTS / "fixtures/mgcv.json").write_text("[\n" + ",\n".join(answers) + "\n]\n")
