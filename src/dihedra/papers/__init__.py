"""The models of Gao 2018 (BMC Bioinformatics 19:29) and Iqbal 2016 (PLoS ONE 11:e0161452)."""

KINDS = ("m1", "m2", "dispredict2")
