terraform {
  required_providers {
    combined = { source = "terraform.local/terramox/combined" }
  }
}

provider "combined" {
  proxy {
    from_env = false
  }
}

# A type whose name does not begin with the provider's has to name its provider.
resource "random_pet" "host" {
  provider = combined
}

resource "tls_private_key" "host" {
  provider  = combined
  algorithm = "ED25519"
}

data "tls_public_key" "host" {
  provider        = combined
  private_key_pem = tls_private_key.host.private_key_pem
}

resource "combined_secret_file" "key" {
  path    = "${random_pet.host.id}.key"
  content = tls_private_key.host.private_key_openssh
}

resource "null_resource" "rotation" {
  provider = combined
  triggers = {
    file        = combined_secret_file.key.path
    fingerprint = data.tls_public_key.host.public_key_fingerprint_sha256
  }
}

output "key_file" {
  value = combined_secret_file.key.path
}
