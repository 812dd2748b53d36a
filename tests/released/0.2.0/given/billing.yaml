openapi: 3.0.3
info: {title: billing, version: "1"}
paths:
  /invoices:
    get:
      operationId: list_invoices
      summary: Lists the invoices.
      tags: [invoices]
      responses:
        "200":
          description: The invoices.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Invoice"}}
  /invoices/{invoice_id}:
    delete:
      operationId: void_invoice
      summary: Voids an invoice.
      parameters:
        - {name: invoice_id, in: path, required: true, schema: {type: string}}
        - {name: seal_id, in: query, required: true, schema: {type: string}}
      responses:
        "204": {description: Voided.}
    get:
      operationId: get_invoice
      deprecated: true
      parameters:
        - {name: invoice_id, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The invoice.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Invoice"}
components:
  schemas:
    Invoice:
      type: object
      properties:
        id: {type: string}
        replaces: {$ref: "#/components/schemas/Invoice"}
