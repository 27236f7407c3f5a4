resource "notes_note" "shopping" {
  title = "Shopping list"
  tags  = ["home"]

  checklist = [
    { text = "Milk", done = true },
    { text = "Bread" },
  ]

  reminder {
    every = "24h"
  }
}
