"""Writes a skinned, quantised and meshopt-compressed GLB."""

import json
import struct
from typing import Any

import meshoptimizer
import numpy as np

from .maths import Array
from .primitive import Material, Primitive
from .rig import Rig

COMPONENT_TYPES = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "float32": 5126}
SHAPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
EXTENSIONS = ["EXT_meshopt_compression", "KHR_mesh_quantization"]
VERTEX_BUFFER, INDEX_BUFFER = 34962, 34963
TRILINEAR_CLAMPED = {"magFilter": 9729, "minFilter": 9987, "wrapS": 33071, "wrapT": 33071}


def _quantise(values: Array, kind: type[np.integer[Any]]) -> Array:
    limit = np.iinfo(kind).max
    return np.round(np.clip(values, -1 if np.iinfo(kind).min else 0, 1) * limit).astype(kind)


class _Writer:
    def __init__(self) -> None:
        self.lists: dict[str, list[Any]] = {}
        self.data = bytearray()
        self.decoded_length = 0
        self._known: dict[tuple[str, bytes], int] = {}

    def add(self, kind: str, entry: dict[str, Any]) -> int:
        self.lists.setdefault(kind, []).append(entry)
        return len(self.lists[kind]) - 1

    def store(self, data: bytes) -> dict[str, Any]:
        place = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)}
        self.data += data + bytes(-len(data) % 4)
        return place

    def compressed_view(self, data: bytes, count: int, stride: int, target: int) -> int:
        mode = "ATTRIBUTES" if target == VERTEX_BUFFER else "TRIANGLES"
        packed = self.store(data) | {"byteStride": stride, "count": count, "mode": mode}
        view = {
            "buffer": 1,
            "byteOffset": self.decoded_length,
            "byteLength": count * stride,
            "target": target,
        }
        if target == VERTEX_BUFFER:
            view["byteStride"] = stride
        self.decoded_length += count * stride + -(count * stride) % 4
        return self.add("bufferViews", view | {"extensions": {EXTENSIONS[0]: packed}})

    def accessor(self, view: int, values: Array, **more: object) -> int:
        layout = {"componentType": COMPONENT_TYPES[values.dtype.name], "type": SHAPES[values.shape[1]]}
        return self.add("accessors", {"bufferView": view, "count": len(values), **layout, **more})

    def attribute(self, values: Array, normalized: bool = True, bounds: bool = False) -> int:
        key = (f"{values.dtype}{values.shape}{normalized}{bounds}", values.tobytes())
        if key not in self._known:
            rows = np.ascontiguousarray(values).view(np.uint8)
            rows = np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4)))
            data = meshoptimizer.encode_vertex_buffer(rows, *rows.shape)
            more: dict[str, object] = {"normalized": True} if normalized else {}
            if bounds:
                more |= {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
            view = self.compressed_view(data, len(rows), rows.shape[1], VERTEX_BUFFER)
            self._known[key] = self.accessor(view, values, **more)
        return self._known[key]

    def texture(self, image: bytes) -> dict[str, int]:
        key = ("image", image)
        if key not in self._known:
            kind = "image/png" if image.startswith(b"\x89PNG") else "image/jpeg"
            view = self.add("bufferViews", self.store(image))
            source = self.add("images", {"bufferView": view, "mimeType": kind})
            self._known[key] = self.add("textures", {"source": source, "sampler": 0})
        return {"index": self._known[key]}

    def material(self, material: Material) -> int:
        pbr: dict[str, Any] = {"metallicFactor": 0, "roughnessFactor": material.roughness}
        entry: dict[str, Any] = {
            "name": material.name,
            "pbrMetallicRoughness": pbr,
            "extras": {"surface": material.surface},
        }
        if material.tint is not None:
            pbr["baseColorFactor"] = [*(round(float(value), 5) for value in material.tint), 1]
        if material.colour_map:
            pbr["baseColorTexture"] = self.texture(material.colour_map)
        if material.roughness_map:
            pbr["metallicRoughnessTexture"] = self.texture(material.roughness_map)
        if material.normal_map:
            entry["normalTexture"] = self.texture(material.normal_map)
        if material.crease_map:
            entry["extras"]["creaseTexture"] = self.texture(material.crease_map)
        if material.blended:
            entry["alphaMode"] = "BLEND"
        return self.add("materials", entry | {"doubleSided": material.blended or material.surface == "cloth"})

    def primitive(self, part: Primitive) -> dict[str, Any]:
        joints = np.argsort(-part.weights, axis=1, kind="stable")[:, :4]
        shares = np.take_along_axis(part.weights, joints, axis=1)
        weights = _quantise(shares / shares.sum(axis=1, keepdims=True), np.uint8)
        weights[:, 0] = 255 - weights[:, 1:].sum(axis=1)
        # Steps of 1/65536 m leave the low byte of each float empty, which compresses to nothing.
        positions = (np.round(part.positions * 65536) / 65536).astype(np.float32)
        attributes = {
            "POSITION": self.attribute(positions, normalized=False, bounds=True),
            "NORMAL": self.attribute(_quantise(part.normals, np.int16)),
            "TEXCOORD_0": self.attribute(_quantise(part.uvs, np.uint16)),
            "JOINTS_0": self.attribute((joints * (weights > 0)).astype(np.uint8), normalized=False),
            "WEIGHTS_0": self.attribute(weights),
        }
        if part.colours is not None:
            attributes["COLOR_0"] = self.attribute(_quantise(part.colours, np.uint16))
        indices = part.triangles.ravel().astype(np.uint32)
        data = meshoptimizer.encode_index_buffer(indices, len(indices), len(positions))
        view = self.compressed_view(data, len(indices), 2, INDEX_BUFFER)
        entry: dict[str, Any] = {
            "attributes": attributes,
            "indices": self.accessor(view, indices.astype(np.uint16)[:, None]),
            "material": self.material(part.material),
        }
        if part.morphs.shape[1]:
            entry["targets"] = [
                {
                    "POSITION": self.attribute(_quantise(part.morphs[:, morph], np.int16), bounds=True),
                    "NORMAL": self.attribute(_quantise(part.normal_morphs[:, morph], np.int8)),
                }
                for morph in range(part.morphs.shape[1])
            ]
        return entry

    def skeleton(self, rig: Rig) -> None:
        for joint, parent in enumerate(rig.parents):
            offset = rig.positions[joint] - (rig.positions[parent] if parent >= 0 else 0)
            self.add("nodes", {"name": rig.names[joint], "translation": np.round(offset, 6).tolist()})
            if parent >= 0:
                self.lists["nodes"][parent].setdefault("children", []).append(joint)
        bone_from_world = np.tile(np.eye(4, dtype=np.float32).ravel(), (len(rig.names), 1))
        bone_from_world[:, 12:15] = -rig.positions
        matrices = self.accessor(
            self.add("bufferViews", self.store(bone_from_world.tobytes())), bone_from_world
        )
        self.add(
            "skins", {"joints": list(range(len(rig.names))), "inverseBindMatrices": matrices, "skeleton": 0}
        )


def write_glb(
    name: str, rig: Rig, parts: list[Primitive], morph_names: list[str], extensions: dict[str, Any]
) -> bytes:
    """Parts with morphs make the mesh `face`, and the others the mesh `body`."""
    meshoptimizer.encode_vertex_version(0)
    meshoptimizer.encode_index_version(1)
    writer = _Writer()
    writer.skeleton(rig)
    roots = [0]
    for mesh_name, morphed in (("face", True), ("body", False)):
        primitives = [writer.primitive(part) for part in parts if bool(part.morphs.shape[1]) == morphed]
        extras = {"extras": {"targetNames": morph_names}} if morphed else {}
        mesh = writer.add("meshes", {"name": mesh_name, "primitives": primitives, **extras})
        roots.append(writer.add("nodes", {"name": mesh_name, "mesh": mesh, "skin": 0}))
    document = {
        "asset": {"version": "2.0", "generator": "pml-player castbake", "copyright": "See NOTICE.md"},
        "extensionsUsed": [*EXTENSIONS, *extensions],
        **({"extensions": extensions} if extensions else {}),
        "extensionsRequired": EXTENSIONS,
        "scene": 0,
        "scenes": [{"name": name, "nodes": roots}],
        "samplers": [TRILINEAR_CLAMPED],
        "buffers": [
            {"byteLength": len(writer.data)},
            {"byteLength": writer.decoded_length, "extensions": {EXTENSIONS[0]: {"fallback": True}}},
        ],
        **writer.lists,
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(writer.data), b"BIN\0") + writer.data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
