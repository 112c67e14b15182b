"""Fine-tune a transformer for entities with a CRF layer on top, or with a plain softmax.

    pip install ".[torch]" transformers
    python examples/finetune_transformer.py TRAIN DEV TEST --head crf

The files hold IOB2 tags. Each word is scored at its first subword piece. The other pieces are
masked out, and the layer joins the words on either side of them.
"""

import argparse
import copy
import random
from collections.abc import Iterator

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from chaintag import Sentence, read_corpus, score_tags
from chaintag.torch import CRF

IGNORED = -100
BATCH_SIZE = 16


class EntityTagger(torch.nn.Module):
    def __init__(self, name: str, tagset: list[str], with_crf: bool) -> None:
        super().__init__()
        self.tagset = tagset
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.encoder = AutoModelForTokenClassification.from_pretrained(name, num_labels=len(tagset))
        self.crf = CRF(len(tagset), batch_first=True, tagset=tagset) if with_crf else None

    def forward(self, batch: list[Sentence]) -> tuple[torch.Tensor, torch.Tensor]:
        """The emissions, and a mask that is true at the first piece of each word."""
        tokenize, unknown = self.tokenizer.tokenize, self.tokenizer.unk_token
        words = [[word if tokenize(word) else unknown for word in x.words] for x in batch]
        pieces = self.tokenizer(words, is_split_into_words=True, padding=True, return_tensors="pt")
        mask = torch.zeros(pieces["input_ids"].shape, dtype=torch.bool)
        for row, sentence in enumerate(words):
            mask[row, [pieces.word_to_tokens(row, n).start for n in range(len(sentence))]] = True
        device = self.encoder.device
        return self.encoder(**pieces.to(device)).logits, mask.to(device)

    def loss(self, batch: list[Sentence]) -> torch.Tensor:
        emissions, mask = self(batch)
        tags = torch.full_like(mask, IGNORED, dtype=torch.long)
        numbers = [self.tagset.index(tag) for sentence in batch for tag in sentence.tags]
        tags[mask] = torch.tensor(numbers, device=tags.device)
        if self.crf is None:
            return torch.nn.functional.cross_entropy(emissions[mask].float(), tags[mask])
        return self.crf.loss(emissions, tags, reduction="token_mean")

    @torch.no_grad()
    def f1(self, sentences: list[Sentence]) -> float:
        self.eval()
        gold, predicted = [], []
        for batch in batches(sentences):
            emissions, mask = self(batch)
            if self.crf is None:
                rows = [
                    row[kept].argmax(1).tolist() for row, kept in zip(emissions, mask, strict=True)
                ]
            else:
                rows = self.crf.decode(emissions, mask)
            gold += batch
            predicted += [[self.tagset[n] for n in row] for row in rows]
        return score_tags(gold, predicted).f1


def batches(sentences: list[Sentence]) -> Iterator[list[Sentence]]:
    """Sentences of similar length, so that little is padding."""
    ordered = sorted(sentences, key=lambda x: len(" ".join(x.words)) * random.uniform(0.9, 1.1))
    starts = range(0, len(ordered), BATCH_SIZE)
    for start in random.sample(starts, len(starts)):
        yield ordered[start : start + BATCH_SIZE]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for split in ("train", "dev", "test"):
        parser.add_argument(split)
    parser.add_argument("--head", choices=["crf", "softmax"], default="crf")
    parser.add_argument("--model", default="distilbert/distilbert-base-uncased")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--bfloat16", action="store_true", help="faster on recent hardware")
    options = parser.parse_args()
    random.seed(options.seed)
    torch.manual_seed(options.seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"

    train, dev, test = (list(read_corpus(x)) for x in (options.train, options.dev, options.test))
    tagset = sorted({tag for sentence in train for tag in sentence.tags})
    model = EntityTagger(options.model, tagset, options.head == "crf").to(device)
    groups = [{"params": model.encoder.parameters(), "lr": 5e-5}]
    if model.crf is not None:  # it starts from nothing, so it needs larger steps
        groups.append({"params": model.crf.parameters(), "lr": 1e-2})
    optimiser = torch.optim.AdamW(groups, fused=True)
    steps = options.epochs * -(-len(train) // BATCH_SIZE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, steps)

    best_f1, best_state = -1.0, {}
    for epoch in range(1, options.epochs + 1):
        model.train()
        for batch in batches(train):
            with torch.autocast(device, torch.bfloat16, enabled=options.bfloat16):
                loss = model.loss(batch)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
        f1 = model.f1(dev)
        print(f"epoch {epoch}: dev F1 {100 * f1:.2f}", flush=True)
        if f1 > best_f1:
            best_f1, best_state = f1, copy.deepcopy(model.state_dict())
    model.load_state_dict(best_state)
    print(f"{options.head}: test F1 {100 * model.f1(test):.2f}")


if __name__ == "__main__":
    main()
