include "../_float64.pxi"
