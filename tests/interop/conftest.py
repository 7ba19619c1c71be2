import torch

torch.set_num_threads(1)  # the networks are tiny, and more threads only wait for each other
