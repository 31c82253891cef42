"""The work on tensors. The same integer arithmetic runs on the CPU and on CUDA."""

import os

# Idle threads that spin make scoring many times slower whenever something else wants a core, as a
# web server does. torch reads this as it loads, and a setting of the operator's own is kept.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
