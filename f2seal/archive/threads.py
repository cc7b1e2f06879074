"""Keeping a worker's libraries to one thread, since there is a worker for every core."""

import os
import sys


def use_one_thread() -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", ORT_INTRA_OP_NUM_THREADS="1")
    if "numpy" in sys.modules:  # its BLAS has read the environment already
        from threadpoolctl import threadpool_limits

        threadpool_limits(1)
