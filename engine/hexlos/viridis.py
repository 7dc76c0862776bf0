"""Even samples of the colour scale by Stéfan van der Walt and Nathaniel Smith, which is CC0."""

VIRIDIS = (
    *((68, 1, 84), (71, 44, 123), (58, 82, 139), (44, 114, 142), (32, 144, 140)),
    *((40, 174, 127), (94, 201, 97), (173, 220, 48), (253, 231, 36)),
)
