include "../_network.pxi"
