"""How models of format 1 differ from today's. They are described in today's terms when opened.

Their files stay as they are, so they serve until `upgrade.py` has exported them again, or for good
if the checkpoint is gone.
"""

from collections.abc import Mapping, Sequence

from jdrift.models.manifest import Manifest
from jdrift.models.products import LINEARS_KEY, PRODUCTS, GraphLayout, Product

OLD_GRAPHS = "its old graphs, which take adapters on q and v only"


def graph_layout(
    manifest: Manifest, metadata: Mapping[str, str], optional_inputs: Mapping[str, Sequence[int]]
) -> GraphLayout:
    """`optional_inputs` gives the shape of each input of the graph that has a default."""
    allows_batching = not manifest.is_outdated
    if listed := metadata.get(LINEARS_KEY):
        return GraphLayout(PRODUCTS.validate_json(listed), [], allows_batching)
    products = _products_of_format_1(optional_inputs)
    return GraphLayout(products, products, allows_batching)


def built_in_adapter_mismatch(manifest: Manifest) -> str | None:
    """Why this model cannot take the built-in adapters, which change more than q and v."""
    return f"needs `jdrift model pull {manifest.name}`" if manifest.is_outdated else None


def _products_of_format_1(shapes: Mapping[str, Sequence[int]]) -> list[Product]:
    """A graph of format 1 lists no products. It has LoRA inputs for each q and v, and no others."""
    modules = [name.removesuffix(".lora_A") for name in shapes if name.endswith(".lora_A")]
    return [
        Product(
            x="",
            y="",
            inputs=shapes[f"{module}.lora_A"][0],
            modules={module: shapes[f"{module}.lora_B"][1]},
        )
        for module in modules
    ]
