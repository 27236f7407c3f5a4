output "slug" {
  value = provider::notes::slug("Shopping list") # "shopping-list"
}
