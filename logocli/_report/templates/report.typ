// The layout of a report's PDF. `pdf.py` gives every figure as finished text.
#let data = json(bytes(sys.inputs.data))
#let (accent, quiet, line, ground) = (rgb("#2457c5"), rgb("#606b7b"), rgb("#dde2e9"), rgb("#f2f4f8"))

#set document(title: data.kind + ": " + data.title)
#set text(
  font: ("Inter", "Helvetica Neue", "Segoe UI", "Noto Sans", "Liberation Sans", "Arial", "DejaVu Sans"),
  size: 9pt, fill: rgb("#1b2330"), number-width: "tabular",
)
#set page("a4", margin: (x: 17mm, top: 18mm, bottom: 20mm), footer: context {
  set text(7.5pt, quiet)
  grid(
    columns: (1fr, auto), column-gutter: 12pt,
    [#data.title · Made with logocli #data.version], counter(page).display("1 / 1", both: true),
  )
})
#show heading: set text(12pt)
#show heading: set block(above: 20pt, below: 9pt)

#let figures(source, size: 8.5pt) = {
  set text(size)
  let marked(row) = row.at(0) == data.sponsor and source.rows.len() > 1
  // The headings of a wide table take two lines, which leaves room for the names.
  let folded(title) = if source.columns.len() > 7 or source.title == "By event" {
    title.replace(regex(" (of |in )?"), gap => "\n" + gap.text.slice(1), count: 1)
  } else { title }
  table(
    columns: (1fr, ..source.columns.slice(1).map(_ => auto)),
    align: source.columns.map(((_, is-text)) => horizon + if is-text { left } else { right }),
    inset: (x: 5pt, y: 3.4pt),
    stroke: (_, y) => (bottom: if y == 0 { 0.8pt + quiet } else { 0.4pt + line }),
    fill: (_, y) => if y > 0 and y <= source.rows.len() and marked(source.rows.at(y - 1)) { accent.lighten(90%) },
    table.header(..source.columns.map(((title, _)) => text(0.88em, quiet, weight: "bold", folded(title)))),
    ..source.rows.map(row => row.map(cell => if marked(row) { strong(cell) } else { cell })).flatten(),
    ..source.total.map(strong),
  )
}

#let section(source) = block(breakable: source.rows.len() > 15, above: 20pt, {
  heading(source.title)
  if source.remark != "" { block(below: 7pt, sticky: true, text(8pt, quiet, source.remark)) }
  figures(source)
})

#let timeline(video) = (
  text(8.5pt, video.name),
  block(width: 100%, height: 22pt, {
    place(rect(width: 100%, height: 11pt, fill: ground))
    for (start, end) in video.runs {
      place(dx: start * 100%, rect(width: (end - start) * 100% + 0.3pt, height: 11pt, fill: accent))
    }
    for (at, label) in video.ticks {
      place(dx: at * 100% - 20pt, dy: 14pt, box(width: 40pt, align(center, text(6.5pt, quiet, label))))
    }
  }),
  align(right, text(8.5pt, video.seconds)),
)

#let pictured(picture, height) = block(breakable: false, {
  block(width: 100%, height: height, fill: ground, radius: 3pt, clip: true, below: 5pt,
    image(picture.file, width: 100%, height: 100%, fit: "contain"))
  text(7.5pt, quiet, picture.caption)
})

#text(8.5pt, accent, weight: "bold", tracking: 0.6pt, upper(data.kind)
  + if data.sponsor not in (none, data.title) { ": " + data.sponsor })
#block(above: 9pt, below: 11pt, text(24pt, weight: "bold", data.title))
#text(quiet, data.scope)
#v(4pt)
#grid(
  columns: (1fr,) * calc.min(data.headlines.len(), 4), gutter: 8pt, fill: ground, inset: 10pt,
  ..data.headlines.map(((figure, words)) => [#text(15pt, weight: "bold", figure) \ #text(8pt, quiet, words)]),
)

#if data.shares.len() > 0 {
  heading(data.shareTitle)
  let most = calc.max(..data.shares.map(share => share.at(1)))
  grid(
    columns: (24%, 1fr, auto), column-gutter: 8pt, row-gutter: 5pt, align: (left, left, right).map(x => x + horizon),
    ..data.shares.map(((name, share, label)) => (name, rect(width: share / most * 100%, height: 9pt, fill: accent), label)).flatten(),
  )
}

#for source in data.tables { section(source) }
#for source in data.events { section(source + (title: "Event: " + source.title)) }

#if data.timelines.len() > 0 {
  heading("When it was on screen")
  grid(columns: (26%, 1fr, 44pt), column-gutter: 10pt, row-gutter: 6pt, ..data.timelines.map(timeline).flatten())
}

#if data.unknown.len() > 0 {
  block(breakable: false, above: 20pt, {
    heading("Unknown logos, most seen first")
    block(below: 7pt, text(8pt, quiet)[These are of no brand that was looked for, and count for nothing.])
    grid(columns: (1fr,) * 5, gutter: 7pt, ..data.unknown.map(picture => pictured(picture, 18.7mm)))
  })
}

#if data.proofs.len() > 0 {
  heading("Best pictures")
  for picture in data.proofs { pictured(picture, 99mm) }
}

#block(breakable: false, above: 20pt, {
  heading("Method")
  set text(8pt)
  grid(columns: (auto, 1fr), column-gutter: 12pt, row-gutter: 7pt, ..data.method.map(((term, meaning)) => (strong(term), meaning)).flatten())
})
