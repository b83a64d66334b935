"""The compiled QAOA engine.

`engine` holds the order of the layers and the adjoint recipe. Everything that touches a whole
state is behind its `Kernels` protocol, and the private modules implement that on the CPU.
"""
