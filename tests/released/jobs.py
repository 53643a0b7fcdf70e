"""The pinned jobs, as command lines. Each writes into the folder "out"."""

METHODS = ("mean", "sum", "min", "max", "median", "stddev", "sigma", "winsor", "robust", "focus")
OPERATIONS = ("erode", "dilate", "open", "close", "gradient", "tophat", "blackhat")
SHAPES = ("disc", "square", "diamond")
CALIBRATED = "lights --dark darks --flat flats --flat-dark flat-darks"


def to(extension: str, *commands: str) -> list[str]:
    return [f"{command} -o out/result.{extension}" for command in commands]


def stacks(extension: str, *options: str) -> list[str]:
    return to(extension, *(f"stack {option}" for option in options))


def methods() -> list[str]:
    batches = ("rgb8", "grey16", "float", "nan", "alpha", "many.ser")
    return [
        *stacks("tif", *(f"{batch} --method {method}" for batch in batches for method in METHODS)),
        *stacks("fits", *(f"rgb16 --method {method}" for method in METHODS)),
        *stacks("fits", "blank", "blank --method max", "blank --method median --depth 16"),
        *stacks("tif", "rgb8", "rgb8/0.tif", "grey16 odd.fits cut.fits --skip-bad"),
    ]


def saving() -> list[str]:
    batches = ("rgb8", "grey16", "float", "alpha")
    jobs = [job for kind in ("fits", "png", "jpg", "bmp") for job in stacks(kind, *batches)]
    for depth in ("8", "16", "32f"):
        jobs += stacks("tif", *(f"{batch} --depth {depth}" for batch in (*batches, "nan")))
        jobs += stacks("fits", f"nan --depth {depth}", f"rgb8 --method sum --depth {depth}")
        jobs += stacks("tif", f"sky --stretch --depth {depth}", f"rgb16 --stretch --depth {depth}")
    return [
        *jobs,
        *stacks("tif", "rgb8 --unit-range", "grey16 --method sum --unit-range", "sky --stretch --unit-range"),
        *stacks("png", "rgb16 --depth 8", "nan --stretch"),
        *stacks("png", "sky --stretch-if-dark --depth 8", "rgb8 --stretch-if-dark --depth 8"),
        *stacks("jpg", "rgb8 --quality 60", "sky --stretch"),
    ]


def rejection() -> list[str]:
    options = ("--sigma 1.5", "--sigma 2.5,1.25", "--sigma 2 --grow 2")
    return [
        *stacks(
            "tif",
            *(
                f"rgb16 --method {method} {option} --rejection-map out/map.tif"
                for method in ("sigma", "winsor", "robust")
                for option in options
            ),
        ),
        *stacks(
            "tif",
            *(f"nan --method robust --rejection-map out/map.{kind}" for kind in ("fits", "png", "bmp")),
            "axes.tif --method robust --rejection-map out/map.tif",
        ),
    ]


def sensors() -> list[str]:
    return [
        *stacks("tif", *(f"grey16 --debayer {pattern}" for pattern in ("RGGB", "BGGR", "GRBG", "GBRG"))),
        *stacks("fits", "bayer", "bayer --debayer none", "bayer --method robust", "bayer --debayer BGGR"),
        *stacks("tif", "raw", "raw --depth 8", "raw --debayer none", "raw --method median --then erode:1"),
        *stacks("fits", CALIBRATED, f"{CALIBRATED} --method robust", f"{CALIBRATED} --debayer RGGB"),
        *stacks("fits", "lights --bias biases", "lights --dark darks/0.fits", "lights --flat flats/1.fits"),
        *stacks("tif", "lights --flat flats --bias biases", f"{CALIBRATED} --save-aligned out/frames"),
        *stacks("tif", "bayer --save-aligned out/frames", "pages.tif --save-aligned out/frames"),
    ]


def axes_and_focus() -> list[str]:
    along = (f"--along {axis} --method {method}" for axis in "zt" for method in ("mean", "max", "median"))
    return [
        *stacks("tif", "pages.tif", "axes.tif", *(f"axes.tif {options}" for options in along)),
        *stacks("fits", "axes.tif --along t"),
        *stacks("tif", "axes.tif --stretch", "axes.tif --then open:1"),
        *stacks("tif", *(f"bracket --method focus --depth-map out/map.{kind}" for kind in ("tif", "png"))),
        *stacks("tif", "axes.tif --method focus --depth-map out/map.fits"),
    ]


def edits() -> list[str]:
    return [
        *to("tif", *(f"morph {op} rgb8/0.tif -r 3 --shape {shape}" for op in OPERATIONS for shape in SHAPES)),
        *to("fits", *(f"morph {op} nan/0.fits -r 2" for op in OPERATIONS)),
        *to("tif", *(f"morph close sky/0.fits -r {radius}" for radius in (0, 9, 1000))),
        *to("tif", "morph erode alpha/0.tif -r 2", "morph dilate axes.tif -r 1", "grey raw/0.dng"),
        *to("tif", "grey rgb8/0.tif", "grey rgb16/0.tif", "grey grey16/0.fits", "grey bayer/0.fits"),
        *to("png", "grey alpha/0.tif", "grey rgb16/0.tif --depth 8", "morph open sky/0.fits -r 1 --stretch"),
        "grey rgb8 -o out/each",
        "morph erode grey16/0.fits nan/0.fits many.ser -r 1 -o out/each",
        *stacks("tif", "rgb8 --then grey", "rgb8 --then tophat:4:square --then grey --then dilate:1:diamond"),
        *stacks("tif", "rgb16 --then grey --depth 8", "rgb8 --then gradient:2 --unit-range"),
        *stacks("tif", "sky --then tophat:5 --stretch", "alpha --method median --then close:2"),
        *stacks("fits", "nan --method robust --then blackhat:3", "rgb8 --method sum --then grey"),
    ]


def budgets() -> list[str]:
    work = ("", "--method median", "--method robust --grow 3", "--debayer RGGB --method winsor")
    return [
        *stacks("tif", *(f"large --memory 1M {options}".strip() for options in work)),
        *stacks("tif", "large --memory 8M --method focus", "large --memory 1M --then open:6"),
        *stacks("tif", "rgb16 --memory 64K --method sigma --sigma 2", "rgb16 --threads 1 --method robust"),
    ]


def levels() -> list[str]:
    return stacks(
        "tif",
        *(f"{batch} --normalize {how}" for batch in ("rgb8", "nan") for how in ("offset", "gain")),
        "grey16 --weight noise",
        "grey16 --normalize gain --method median --reference grey16/4.fits",
        "rgb16 --normalize offset --weight noise --method robust",
        "drift --keep-best 80",
    )


def aligned() -> list[str]:
    return [
        *stacks("fits", "sky --align stars", "sky --auto", "sky --align stars --save-aligned out/frames"),
        *stacks(
            "tif",
            "sky --align stars --method winsor --normalize offset --weight noise --rejection-map out/map.tif",
            "sky --align stars --method median --crop common --reference sky/0.fits --stretch",
            "sky --align stars --debayer RGGB --method robust --memory 1M",
            "sky --align auto --keep-best 60 --method sum --then tophat:4",
            "burst --align features",
            "burst --align features --crop common --method robust --normalize gain --grow 1",
            "burst --align features --keep-best 80 --crop common --save-aligned out/frames",
            "sky --keep-best 40 --method max",
            "drift --align shift --method max",
            "drift --align shift --method stddev --crop common",
            "drifting-axes.tif --align shift --crop common",
            "breathing --align features --method focus --crop common --depth-map out/map.tif",
        ),
    ]


# Run as they stand.
FRESH = [*methods(), *saving(), *rejection(), *sensors(), *axes_and_focus(), *edits(), *budgets(), *levels()]
# What Cairn estimates may improve, so these run from the recipes that they once wrote, findings and all.
REPLAYED = [*levels(), *aligned()]

NIGHT = "stack sky --dark dark.fits --align stars --method robust --normalize offset --weight noise"
# The results of these are kept in the folder "stored".
STORED = [
    f"{NIGHT} --sigma 4,2.5 --grow 1 -o night.fits --save-recipe night.cairn",
    f"{NIGHT} --crop common --keep-best 75 --reference sky/1.fits --then tophat:6:diamond -o night.tif",
    "stack sky --auto --depth 8 -o night.png --save-recipe automatic.cairn",
    "stack photos --method median --normalize gain --quality 80 -o photos.jpg",
    "stack photos --method sum --unit-range --then grey -o photos.tif",
    "stack photos --depth 32f -o photos.fits",
    "stack photos --stretch --depth 8 --no-recipe -o photos.bmp",
    "stack cells.tif --method max -o cells-z.tif",
    "stack cells.tif --along t --depth 8 -o cells-t.fits",
    "stack raw.dng --debayer none -o mosaic.fits",
    "stack raw.dng --depth 16 -o raw.png",
    "morph close photos/0.tif -r 2 --shape square -o closed.png --save-recipe closed.cairn",
]
