ephemeral "notes_session" "ci" {
  user = "ci"
}

resource "notes_note" "locked" {
  title                 = "Locked"
  passphrase_wo         = ephemeral.notes_session.ci.token
  passphrase_wo_version = 1
}
