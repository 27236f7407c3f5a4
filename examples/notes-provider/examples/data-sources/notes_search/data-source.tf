data "notes_search" "home" {
  tag = "home"
}
