list "notes_note" "home" {
  provider = notes

  config {
    tag = "home"
  }
}
