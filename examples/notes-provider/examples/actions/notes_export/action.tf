action "notes_export" "all" {
  config {
    path = "notes.md"
  }
}

resource "notes_note" "minutes" {
  title = "Minutes"

  lifecycle {
    action_trigger {
      events  = [after_create, after_update]
      actions = [action.notes_export.all]
    }
  }
}
