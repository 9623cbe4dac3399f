# UNTESTED: this has never been run against SQL Server. It uses the generic dialect, which is tested on Firebird.
# Put in your own hosts and driver, and create the two Secrets as in first-job.yaml. See docs/connecting.md.
apiVersion: longshore.dev/v1
kind: LoadJob
metadata: {name: shop}
spec:
  source:
    # The database needs ALLOW_SNAPSHOT_ISOLATION ON, so that reading blocks none of its writers.
    url: jdbc:sqlserver://shop-db:1433;databaseName=shop
    secretRef: {name: shop-reader}
    schema: dbo
    properties: {encrypt: "true"}
    driver:
      url: https://files.example.org/drivers/mssql-jdbc.jre11.jar
      sha256: "0000000000000000000000000000000000000000000000000000000000000000" # what sha256sum prints for the jar
  target: {url: "jdbc:postgresql://warehouse:5432/dw", secretRef: {name: dw-writer}}
  mapping: {nameCase: Lower}
