// Lays out a `Document`. Its strings are only ever placed as text.
#let report = json(bytes(sys.inputs.document))
#let (faint, rule, wash) = (rgb("#555c66"), 0.5pt + rgb("#c9ced4"), rgb("#f1f3f5"))
#let mono = text.with(font: "DejaVu Sans Mono", size: 8pt)

#set document(title: report.title)
#set text(font: "Libertinus Serif", size: 10.5pt, lang: "en")
#set par(spacing: 1.05em)
#set page(paper: "a4", margin: (x: 2cm, top: 2cm, bottom: 2.4cm), footer: context {
  set text(8pt, faint)
  [#report.footer #h(1fr) Page #counter(page).display("1 of 1", both: true)]
})
#show heading: it => block(
  width: 100%, above: 1.5em, below: 0.7em, inset: (bottom: 4pt), stroke: (bottom: rule),
  sticky: true, text(12.5pt, it.body),
)

// A character that no font has would print as a box, and two names could then look the same.
// Such a character measures exactly as one that no font can have, and is written as its code.
#let ink(character) = measure(text(top-edge: "bounds", bottom-edge: "bounds", character))
#let code(character) = {
  let digits = str(character.to-unicode(), base: 16)
  let (mark, length) = if digits.len() > 4 { ("\\U", 8) } else { ("\\u", 4) }
  mark + "0" * (length - digits.len()) + digits
}
#let legible(words) = context {
  let missing = ink("\u{10FFFE}")
  let lacks(character) = ink(character) == missing
  // Without a place to break, a long word would run off the page.
  show regex("[!-,.-~\p{Latin}\p{Greek}\p{Cyrillic}]{33,}"): long => {
    long.text.clusters().chunks(8).map(piece => box(piece.join())).join()
  }
  words.replace(regex("[^ -~]"), found => if lacks(found.text) { code(found.text) } else { found.text })
}

#let rows(rows) = grid(
  columns: (2.9cm, 1fr), row-gutter: 0.85em,
  ..rows.map(row => (
    strong(row.label),
    for line in row.lines {
      let indent = (line.len() - line.trim(" ", at: start).len()) * 0.4em
      let words = if row.fixed_width { mono(line) } else { legible(line.trim(" ", at: start)) }
      block(spacing: 0.6em, inset: (left: indent), words)
    },
  )).flatten(),
)

#let track(lane) = layout(size => box(width: 100%, height: 12pt, fill: wash, {
  for (start, end) in lane.marks {
    let width = calc.max((end - start) * size.width, if lane.widened { 1.5pt } else { 0pt })
    place(dx: start * size.width, rect(width: width, height: 12pt, fill: rgb(lane.colour)))
  }
}))

#let axis(ticks) = box(width: 100%, height: 12pt, for tick in ticks {
  place(dx: tick.share * 100%, dy: -3pt, line(angle: 90deg, length: 3pt, stroke: rule))
  place(dx: tick.share * 100% - 1cm, dy: 2pt, box(width: 2cm, align(center, text(faint, tick.label))))
})

#let timeline(timeline) = {
  set text(9pt)
  block(breakable: false, grid(
    columns: (4.9cm, 1fr, 1.5cm), column-gutter: 6pt, row-gutter: 3pt,
    align: (horizon, horizon, horizon + right),
    ..timeline.lanes.map(lane => (lane.label, track(lane), text(faint, lane.total))).flatten(),
    [], axis(timeline.ticks),
  ))
  table(
    columns: (4.9cm + 6pt, 1fr), stroke: (x, y) => (bottom: 0.3pt + wash.darken(8%)), inset: (x: 0pt, y: 3pt),
    ..timeline.entries.map(entry => (entry.when, entry.words)).flatten(),
  )
}

#let pictures(figure) = block(breakable: false, {
  strong(figure.caption)
  grid(
    columns: (1.7cm, 1fr), row-gutter: 3pt, align: horizon,
    ..figure.pictures.map(picture => (
      picture.label,
      box(stroke: rule, image(bytes(picture.png), width: 100%, alt: picture.label + " spectrogram")),
    )).flatten(),
  )
})

#let counts(cells) = table(
  columns: (1fr, auto, auto, auto), align: (left, right, right, right), stroke: (x, y) => (bottom: rule),
  table.header(..cells.first().map(strong)),
  ..cells.slice(1).flatten().map(legible),
)

#text(faint, report.title)
#block(above: 0.9em, text(17pt, weight: "bold", legible(report.file_name)))
#block(width: 100%, above: 1.2em, fill: wash, inset: 11pt, stroke: (left: 4pt + rgb(report.colour)), {
  par(text(17pt, rgb(report.colour), weight: "bold", tracking: 0.5pt, upper(report.verdict)))
  par(text(12pt, weight: "bold", legible(report.headline)))
  par(report.meaning)
})

#for section in report.sections {
  if section.blanks != () { pagebreak() }
  heading(section.title)
  for paragraph in section.paragraphs {
    block(sticky: section.command != "" or section.table != () or section.figures != () or section.timeline != none, legible(paragraph))
  }
  if section.command != "" { block(width: 100%, fill: wash, inset: 7pt, mono(legible(section.command))) }
  if section.rows != () { rows(section.rows) }
  if section.timeline != none { timeline(section.timeline) }
  for figure in section.figures { pictures(figure) }
  if section.table != () { block(breakable: false, counts(section.table)) }
  if section.points != () { list(..section.points) }
  for blank in section.blanks {
    block(width: 100%, height: 1.9cm, above: 1.4em, stroke: (bottom: 0.6pt + faint), text(faint, blank))
  }
}
