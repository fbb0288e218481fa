"""Labelled points on the surface of a generated shape."""

import numpy as np
import trimesh

from sscn.data.generated.designs import DESIGNS
from sscn.data.sample import Sample
from sscn.data.taxonomy import SHAPENET


def make_shape(name: str, category: str, rng: np.random.Generator) -> Sample:
    """About 2,700 points, centred in a bounding box of diagonal 1, as ShapeNet's are."""
    parts, meshes = zip(*DESIGNS[category](rng), strict=True)
    part_labels = np.array([SHAPENET.classes.index(f"{category} {part}") for part in parts], np.int16)
    face_labels = np.repeat(part_labels, [len(mesh.faces) for mesh in meshes])
    vertices, faces = trimesh.util.append_faces([mesh.vertices for mesh in meshes], [mesh.faces for mesh in meshes])
    points, face_of_point = trimesh.sample.sample_surface(
        trimesh.Trimesh(vertices, faces, process=False), int(rng.integers(2500, 2900)), seed=int(rng.integers(2**31))
    )[:2]
    low, high = points.min(axis=0), points.max(axis=0)
    cloud = np.array((points - (low + high) / 2) / np.linalg.norm(high - low), np.float32)
    return Sample(name=name, cloud=cloud, labels=face_labels[face_of_point], category=category, generated=True)
