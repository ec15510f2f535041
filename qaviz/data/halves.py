"""SQuAD 2.0's dev articles in two halves: one to tune on, one only to report on.

The split is the CS224n course's, which the R-Net report used.
"""

DEV_HALF = frozenset({
    "1973_oil_crisis", "Computational_complexity_theory", "European_Union_law", "Force",
    "French_and_Indian_War", "Harvard_University", "Huguenot", "Immune_system", "Imperialism",
    "Islamism", "Normans", "Packet_switching", "Scottish_Parliament", "Steam_engine", "Warsaw",
    "Yuan_dynasty",
})  # fmt: skip

TEST_HALF = frozenset({
    "Amazon_rainforest", "Black_Death", "Civil_disobedience", "Construction", "Ctenophora",
    "Economic_inequality", "Fresno,_California", "Geology",
    "Intergovernmental_Panel_on_Climate_Change", "Jacksonville,_Florida", "Oxygen", "Pharmacy",
    "Prime_number", "Private_school", "Rhine", "Sky_(United_Kingdom)", "Southern_California",
    "University_of_Chicago", "Victoria_(Australia)",
})  # fmt: skip
