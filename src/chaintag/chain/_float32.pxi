ctypedef float real

include "_kernels.pxi"
