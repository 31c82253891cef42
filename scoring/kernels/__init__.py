"""The work on tensors. The same integer arithmetic runs on the CPU and on CUDA."""
