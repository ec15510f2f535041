"""What a model is trained to lower. Each loss is [batch], from pointers of [batch, 2, passage]."""

from torch import Tensor

from qaviz.models.layers import MASKED

TEMPERATURE = 2  # Softened, the teacher's second choices count too.
FLOOR = 1e-30


def answer_loss(pointers: Tensor, targets: Tensor) -> Tensor:
    return -pointers.gather(2, targets[..., None]).clamp(min=FLOOR).log().sum(dim=(1, 2))


def taught_loss(
    answers: Tensor, pointers: Tensor, positions: Tensor, scores: Tensor, generated: Tensor
) -> Tensor:
    """Distillation (Hinton et al., 2015), in equal parts with the loss on real answers."""
    logits = pointers.clamp(min=FLOOR).log().masked_fill(pointers == 0, MASKED)
    softened = (logits / TEMPERATURE).log_softmax(dim=2).gather(2, positions).clamp(min=-100)
    following = -((scores / TEMPERATURE).softmax(dim=2) * softened).sum(dim=(1, 2))
    return (answers * ~generated + TEMPERATURE**2 * following) / 2
