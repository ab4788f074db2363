play "Site" {
  hosts = "all"

  role "app" {}
}
