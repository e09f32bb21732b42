"""The three characters."""

from .recipe import Brows, Eyes, Garment, Hair, Recipe, Skin

ADA = Recipe(
    name="Ada",
    sex="female",
    ancestry={"caucasian": 0.8, "african": 0.08, "asian": 0.12},
    height=1.69,
    shape={
        "head/head-oval": 0.3,
        "eyes/*-eye-scale-incr": 0.3,
        "mouth/mouth-angles-up": 0.45,
        "mouth/mouth-scale-horiz-incr": 0.25,
        "cheek/*-cheek-bones-incr": 0.3,
        "ears/*-ear-wing-decr": 0.6,
    },
    skin=Skin(
        "young_caucasian_female/textures/young_lightskinned_female_diffuse.png",
        tone="#dcab90",
        lips="#bd6c69",
        flush="#d9675f",
        pallor="#dcd0c2",
        make_up=1,
        freckles=0.5,
    ),
    brows=Brows("#4a3022", height=16, arch=4.5, thickness=6),
    eyes=Eyes(inner="#7d6a3a", outer="#4f7068", lashes=8),
    hair=Hair("loose", dark="#382014", light="#7d4d2c", parting=20),
    outfit=(
        Garment("female_elegantsuit01", "top", "#3f7f86", 6000),
        Garment("female_casualsuit01", "trousers", "#2b3345", 2000, pattern=0.35),
        Garment("shoes01", "shoes", "#4a2f22", 1200, pattern=1, roughness=0.5),
    ),
)

BEN = Recipe(
    name="Ben",
    sex="male",
    ancestry={"african": 0.8, "caucasian": 0.2},
    height=1.81,
    shape={
        "eyes/*-eye-scale-incr": 0.3,
        "mouth/mouth-angles-up": 0.45,
        "ears/*-ear-wing-decr": 0.3,
    },
    skin=Skin(
        "young_african_male/textures/young_darkskinned_male_diffuse.png",
        tone="#8a5b41",
        lips="#7d4a41",
        flush="#a03c32",
        pallor="#8f7c70",
        beard=1,
    ),
    brows=Brows("#1a1310", height=15.5, arch=3, thickness=7.5),
    eyes=Eyes(inner="#5c3820", outer="#3d2415", lashes=5.5),
    hair=Hair("cropped", dark="#110d0b", light="#2b221d"),
    outfit=(
        Garment("male_casualsuit01", "top", "#a9c0dc", 7500),
        Garment("male_casualsuit01", "trousers", "#33363f", 3500, pattern=0.5),
        Garment("shoes01", "shoes", "#5a3520", 1400, pattern=1, roughness=0.45),
    ),
)

MEI = Recipe(
    name="Mei",
    sex="female",
    ancestry={"asian": 0.9, "caucasian": 0.1},
    height=1.63,
    shape={
        "head/head-oval": 0.3,
        "eyes/*-eye-scale-incr": 0.4,
        "mouth/mouth-angles-up": 0.45,
        "ears/*-ear-wing-decr": 0.6,
    },
    skin=Skin(
        "young_asian_female/textures/young_lightskinned_female_diffuse3.png",
        tone="#dbae8c",
        lips="#c06e68",
        flush="#d9695a",
        pallor="#d9d0bd",
        make_up=0.9,
    ),
    brows=Brows("#2a1f1b", height=17, arch=3.2, thickness=6),
    eyes=Eyes(inner="#5a3822", outer="#382217", lashes=7),
    hair=Hair("loose", dark="#120e0e", light="#30241f", parting=-16),
    outfit=(
        Garment("male_casualsuit02", "top", "#b2593f", 5000),
        Garment("male_casualsuit02", "trousers", "#3a3a40", 2400, pattern=0.25),
        Garment("shoes04", "shoes", "#26221f", 1200, pattern=1, roughness=0.5),
    ),
)

CAST = (ADA, BEN, MEI)
