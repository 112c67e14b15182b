ctypedef float real

include "_entry_points.pxi"
