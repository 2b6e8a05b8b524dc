"""The models of the thesis, and the baselines that it compares them with."""
