"""Words to scores, for every model that sums or interpolates hashed features.

spelling -> attributes -> templates -> keys -> weights -> emissions
"""
