terraform {
  required_providers {
    notes = { source = "terraform.local/terramox/notes" }
  }
}

provider "notes" {
  directory = "notes"
}
