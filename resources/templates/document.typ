// Sets one part of a document. All text arrives as JSON strings, which Typst never reads as markup.
#let (cover, blocks, pages_before, is_last) = json(bytes(sys.inputs.document))

#let (ink, muted, rule, wash, accent) = ("#1c1d20", "#5f636b", "#d5d6da", "#f4f5f7", "#1553ad").map(rgb)
#let tones = ("good": rgb("#13753d"), "bad": rgb("#bd2a26"), "open": rgb("#8f5b00"), "none": muted)

// An empty box lets a long name wrap without adding a character to the text that is copied or searched.
// Arabic counts apart from what surrounds it, so that the letters of a word stay joined.
#let breaking(length) = {
  let unbroken = regex("[\\S--\\p{Arabic}]{" + str(length + 1) + ",}|\\p{Arabic}{" + str(length + 1) + ",}")
  value => {
    if not value.contains(unbroken) { return value }
    value.replace(unbroken, run => run.text.clusters().chunks(length).map(array.join).join("\n")).split("\n").join(box())
  }
}
#let (wrapping, wrapping-code) = (breaking(18), breaking(32))
#let code(value) = text(font: "DejaVu Sans Mono", size: 7pt, top-edge: 5.8pt, wrapping-code(value))
#let label-text(value, fill: muted, size: 7pt) = text(size: size, fill: fill, weight: "bold", tracking: 0.06em, upper(value))

#set text(font: "Libertinus Serif", size: 10.5pt, fill: ink, lang: "en", ligatures: false, hyphenate: false)
#set par(leading: 0.6em, spacing: 0.95em)
#set page(
  paper: "a4",
  margin: (x: 21mm, top: 19mm, bottom: 18mm),
  header: context if pages_before + here().page() > 1 {
    let signs = cover.running_title.clusters()
    text(size: 8pt, fill: muted, if signs.len() > 110 { signs.slice(0, 110).join() + "…" } else { cover.running_title })
  },
  footer: context {
    set text(size: 8pt, fill: muted)
    [#text(font: "DejaVu Sans Mono", size: 6pt, cover.running_note) #h(1fr) Page #(pages_before + here().page())]
  },
)
#show heading.where(level: 1): it => block(
  width: 100%, above: 2em, below: 0.9em, inset: (bottom: 5pt), stroke: (bottom: 1pt + ink), sticky: true,
  text(size: 15pt, it.body),
)
#show heading.where(level: 2): it => block(above: 1.5em, below: 0.8em, sticky: true, text(size: 12pt, wrapping(it.body.text)))

#let facts(rows, size: 9pt, labels: 62pt, gap: 4.5pt) = {
  set text(size: size)
  set par(leading: 3.5pt)
  grid(
    columns: (labels, 1fr), row-gutter: gap, column-gutter: 6pt,
    ..rows.map(fact => (
      text(fill: muted, fact.label),
      if fact.code { code(fact.value) } else { wrapping(fact.value) },
    )).flatten()
  )
}

// A block stays on one page, unless its text might not fit on any.
#let is-long(texts) = texts.map(value => 1 + value.len() / 50).sum(default: 0) > 36

#let drawing(svg) = image(bytes(svg), format: "svg", width: 100%)

#let set-table(it) = {
  let styles = (text: wrapping, code: code, number: value => value, term: strong)
  set text(size: 9pt)
  set par(leading: 4pt)
  table(
    columns: it.columns.map(column => column.width * 1fr),
    align: it.columns.map(column => if column.style == "number" { right } else { left }),
    inset: (x, _) => (left: 0pt, y: 4pt, right: if x + 1 < it.columns.len() { 8pt } else { 0pt }),
    stroke: (_, y) => (bottom: if y == 0 { 0.6pt + muted } else { 0.4pt + rule }),
    table.header(..it.columns.map(column => label-text(column.heading))),
    ..it.rows.map(row => row.cells.zip(it.columns).map(((cell, column)) => styles.at(column.style)(cell))).flatten()
  )
}

#let statements(all) = grid(
  columns: all.map(_ => 1fr), column-gutter: 6pt, inset: (x: 7pt, y: 6pt), fill: wash,
  ..all.map(it => grid.cell(stroke: (left: 2pt + tones.at(it.tone)), {
    set text(size: 9pt)
    set par(leading: 4pt, spacing: 5pt)
    [#label-text(it.speaker, size: 6.5pt) #h(1fr) #text(fill: tones.at(it.tone), size: 9.5pt, strong(it.verdict))]
    for line in it.lines { par(wrapping(line)) }
  }))
)

#let exhibit(it) = block(
  width: 100%, above: 10pt, below: 10pt, inset: 8pt, stroke: 0.5pt + rule,
  breakable: is-long(it.facts.map(fact => fact.value) + it.statements.map(statement => statement.lines).flatten()),
  {
    set block(spacing: 6.5pt)
    block(sticky: true)[#strong(it.title) #h(5pt) #text(fill: muted, wrapping(it.subject))]
    block(fill: rgb("#e9eaed"), inset: 4pt, breakable: false, drawing(it.drawing))
    block(text(size: 7.5pt, fill: muted, wrapping(it.caption)))
    statements(it.statements)
    facts(it.facts, size: 8.5pt, labels: 62pt, gap: 4pt)
  },
)

#if pages_before == 0 {
  v(6mm)
  block(below: 10pt, label-text(cover.kind_of_document, fill: accent, size: 9pt))
  block(below: 18pt, par(leading: 0.4em, text(size: 24pt, weight: "bold", wrapping(cover.title))))
  facts(cover.facts, size: 10.5pt, labels: 80pt, gap: 6pt)
}

#for (n, it) in blocks.enumerate() {
  // An introduction stays on the page of what it introduces.
  let introduces = n > 0 and blocks.at(n - 1).kind == "heading" and n + 1 < blocks.len()
  if it.kind == "heading" {
    if it.new_page { pagebreak(weak: true) }
    heading(level: it.level, it.text)
  } else if it.kind == "paragraph" and it.warning {
    block(width: 100%, fill: rgb("#fdf6e7"), stroke: (left: 2pt + tones.open), inset: 7pt, wrapping(it.text))
  } else if it.kind == "paragraph" {
    block(sticky: introduces, par(wrapping(it.text)))
  } else if it.kind == "facts" {
    facts(it.facts, labels: 80pt)
  } else if it.kind == "tally" {
    grid(
      columns: it.facts.map(_ => 1fr), column-gutter: 1.5pt, fill: wash, inset: 9pt,
      ..it.facts.map(fact => [#text(size: 20pt, weight: "bold", fact.value) \ #text(size: 9pt, fill: muted, fact.label)])
    )
  } else if it.kind == "table" {
    block(breakable: is-long(it.rows.map(row => row.cells.join(default: ""))), above: 1.2em, below: 1.2em, set-table(it))
  } else if it.kind == "portrait" {
    let opens-exhibits = introduces and blocks.at(n + 1).kind == "exhibit"
    block(breakable: is-long(it.facts.map(fact => fact.value)), sticky: opens-exhibits, grid(
      columns: (76pt, 1fr), column-gutter: 10pt,
      drawing(it.drawing), facts(it.facts, size: 8.5pt, labels: 50pt, gap: 4pt),
    ))
  } else if it.kind == "exhibit" {
    exhibit(it)
  }
}

#if is_last {
  context block(
    width: 100%, above: 2em, inset: (top: 6pt), stroke: (top: 0.4pt + rule),
    text(size: 8.5pt, fill: muted)[End of document. This is page #(pages_before + here().page()), the last.],
  )
}
