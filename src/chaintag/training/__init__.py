"""From a corpus and other resources to a trained pipeline. `train.py` lists the steps."""
