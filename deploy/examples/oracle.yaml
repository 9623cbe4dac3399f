# UNTESTED: this has never been run against Oracle. It uses the generic dialect, which is tested on Firebird.
# Put in your own hosts and driver, and create the two Secrets as in first-job.yaml. See docs/connecting.md.
apiVersion: longshore.dev/v1
kind: LoadJob
metadata: {name: shop}
spec:
  source:
    url: jdbc:oracle:thin:@//shop-db:1521/SHOP
    secretRef: {name: shop-reader}
    schema: SHOP
    # The image needs nothing but the jar:  FROM scratch  and  COPY ojdbc17.jar /drivers/
    driver: {image: registry.example.org/drivers/oracle:23, path: /drivers/ojdbc17.jar}
  target: {url: "jdbc:postgresql://warehouse:5432/dw", secretRef: {name: dw-writer}}
  mapping: {nameCase: Lower}
