include "../_float32.pxi"
