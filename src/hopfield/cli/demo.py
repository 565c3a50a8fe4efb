"""`hopfield demo`."""

import shlex
from pathlib import Path
from string import ascii_uppercase as ALPHABET
from typing import TYPE_CHECKING, Annotated

import typer

import hopfield as hf
from hopfield.cli.options import Force, Seed, check_outputs
from hopfield.cli.printing import say

if TYPE_CHECKING:
    from hopfield.arguments import Array

_WORD = "HOPFIELD"
_WOUND = slice(46, 56), slice(28, 36)


def demo(
    folder: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write into.")
    ] = Path("hopfield-demo"),
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Recall the alphabet from noise and occlusion, damage and repair it, and draw it all."""
    picture, film, memory_file, cue_file = (
        folder / name for name in ("demo.png", "demo.gif", "letters.npz", "cue.png")
    )
    check_outputs([picture, film, memory_file, cue_file], force, folder)
    letters = hf.io.draw_letters(ALPHABET)
    memory = hf.Hopfield().store(letters, labels=list(ALPHABET))
    say(f"Stored {len(memory)} letters in a Hopfield network of {memory.neurons:,} neurons")

    word = [ALPHABET.index(letter) for letter in _WORD]
    rows = [("stored", letters[word])]
    for name, cues in {
        "30% flipped": hf.corrupt(letters, flips=0.3, seed=seed),
        "half unknown": hf.corrupt(letters, occlude=0.5),
    }.items():
        answers = memory.recall(cues, seed=seed).states
        exact = (answers == letters).all(axis=(1, 2)).sum()
        say(f"With {name}, {exact} of {len(letters)} came back exactly")
        rows += [(name, cues[word]), ("recalled", answers[word])]
    rows += [(name, answers[word]) for name, answers in _kill_and_repair(letters, seed)]

    noisy = rows[1][1]
    folder.mkdir(parents=True, exist_ok=True)
    hf.plot.save(hf.plot.gallery(rows), picture)
    hf.plot.animate(noisy, memory.recall(noisy, seed=seed, trace=True), film)
    memory.save(memory_file)
    hf.io.write_image(cue_file, noisy[0])
    say(f"Wrote {picture} and {film}. Now try:")
    say(f"  {shlex.join(['hopfield', 'recall', str(memory_file), str(cue_file)])}")


def _kill_and_repair(letters: "Array", seed: int) -> list[tuple[str, "Array"]]:
    """The answers to noisy letters once a block of neurons is dead, and after its repair."""
    import numpy as np

    wound = np.zeros(letters.shape[1:], bool)
    wound[_WOUND] = True
    hurt = hf.damage.kill(hf.Hopfield("projection").store(letters), wound)
    chosen = hf.damage.choose_reminders(letters, wound)
    healed = hf.damage.repair(hurt, letters[chosen])

    cues = hf.corrupt(letters, flips=0.3, seed=seed)
    answers = [memory.recall(cues, seed=seed).states for memory in (hurt, healed)]
    before, after = ((states == letters).all(axis=(1, 2)).sum() for states in answers)
    shown = "".join(ALPHABET[index] for index in chosen)
    say(f"With {wound.sum()} neurons killed, {before} did; after seeing {shown} again, {after} did")
    names = f"{wound.sum()} neurons killed", f"repaired by {len(chosen)} letters"
    return list(zip(names, answers, strict=True))
