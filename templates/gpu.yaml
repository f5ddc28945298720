description: The default, with the calls, kernels and copies of OpenCL, CUDA and OpenACC.
gpu: true
