"""The proposer's losses: against the labels, and against a teacher's outputs."""

import torch
from torch import Tensor
from torch.nn import functional

import proposer_batches as layout
from logocli_deep.detector.mobilenet import MAP_CHANNELS

_UNLABELLED_SCORE, _UNLABELLED_WEIGHT = 0.3, 0.2
_MIN_TEACHER_SCORE = 0.1  # Below this the teacher's box means nothing.


def label_losses(maps: Tensor, targets: Tensor) -> list[Tensor]:
    """Quality focal loss (Li et al., 2020), generalised IoU, and the corners' mean distance."""
    output, targets = _by_cell(maps), targets.movedim(2, -1)
    centerness, weight = targets[..., layout.CENTERNESS], targets[..., layout.WEIGHT]
    central = torch.nonzero(centerness > 0.05, as_tuple=True)
    positives, truth = output[central], targets[central]
    iou, box_losses = _generalised_iou(_distances(positives), truth[:, layout.DISTANCES])
    box_weights = (centerness * weight)[central]
    total = box_weights.sum().clamp(min=1)

    # A quadrilateral is the same from whichever corner it starts.
    upright = maps.new_tensor([[0, 0], [1, 0], [1, 1], [0, 1]])
    corners = upright + positives[:, 5:].unflatten(1, (4, 2))
    wanted = upright + truth[:, layout.OFFSETS].unflatten(1, (4, 2))
    errors = torch.stack([(corners - wanted.roll(n, 1)).abs().sum((1, 2)) for n in range(4)])
    corner_losses = errors.amin(dim=0) * truth[:, layout.TRUST]

    quality = centerness.clone()
    quality[central] *= (iou.detach() * 1.15).clamp(0.3, 1)
    logits = output[..., 0]
    # What the network takes for a logo in a real photo may well be one (Zhang et al., 2020).
    is_likely = logits.detach().sigmoid() > _UNLABELLED_SCORE
    may_be_logo = (targets[..., layout.MAY_BE_UNLABELLED] > 0) & is_likely
    weight = torch.where(may_be_logo, weight * _UNLABELLED_WEIGHT, weight)
    return [
        (_quality_focal_loss(logits, quality) * weight).sum() / total,
        (box_weights * box_losses).sum() / total,
        (box_weights * corner_losses).sum() / total,
    ]


def teacher_losses(maps: Tensor, teacher_maps: Tensor) -> list[Tensor]:
    """The same losses of scores and boxes, in every cell: also where nobody has labelled."""
    output, teacher = _by_cell(maps), _by_cell(teacher_maps)
    scores = teacher[..., 0].sigmoid()
    likely = torch.nonzero(scores > _MIN_TEACHER_SCORE, as_tuple=True)
    wanted = _distances(teacher[likely])
    _, box_losses = _generalised_iou(_distances(output[likely]), wanted)
    # A large logo covers many cells, but should count little more than a small one.
    box_weights = scores[likely] * _area(wanted).clamp(min=16) ** -0.5
    return [
        _quality_focal_loss(output[..., 0], scores).sum() / scores[likely].sum().clamp(min=1),
        (box_weights * box_losses).sum() / box_weights.sum().clamp(min=1),
    ]


def feature_loss(predicted: Tensor, tokens: Tensor) -> Tensor:
    """The cosine distance to the teacher's standardised tokens (Romero et al., 2015)."""
    standardised = functional.batch_norm(tokens.float(), None, None, training=True)
    return 1 - functional.cosine_similarity(predicted.float(), standardised).mean()


def text_loss(logits: Tensor, teacher: Tensor) -> Tensor:
    """Cross-entropy and Dice loss against the OCR detector's map."""
    probabilities = logits.sigmoid()
    dice = 2 * (probabilities * teacher).sum() / ((probabilities**2 + teacher**2).sum() + 1)
    return 4 * functional.binary_cross_entropy_with_logits(logits, teacher) + 1 - dice


def _by_cell(maps: Tensor) -> Tensor:
    return maps.unflatten(1, (2, MAP_CHANNELS)).movedim(2, -1)


def _distances(cells: Tensor) -> Tensor:
    return cells[:, 1:5].clamp(max=5).exp()


def _area(distances: Tensor) -> Tensor:
    return (distances[:, 0] + distances[:, 2]) * (distances[:, 1] + distances[:, 3])


def _generalised_iou(predicted: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
    """Return the IoU and its loss (Rezatofighi et al., 2019), from (cells, 4) distances."""
    intersection = _area(torch.minimum(predicted, wanted))
    union = _area(predicted) + _area(wanted) - intersection
    iou = intersection / union
    return iou, 2 - iou - union / _area(torch.maximum(predicted, wanted))


def _quality_focal_loss(logits: Tensor, quality: Tensor) -> Tensor:
    entropy = functional.binary_cross_entropy_with_logits(logits, quality, reduction="none")
    return entropy * (logits.sigmoid() - quality) ** 2
