swagger: "2.0"
info: {title: Older, version: "1"}
consumes: [application/json]
parameters:
  id: {name: id, in: path, required: true, type: integer}
definitions:
  Note: {type: object, required: [text], properties: {text: {type: string}}}
paths:
  /notes/{id}:
    parameters: [{$ref: "#/parameters/id"}]
    get:
      operationId: collections
      parameters:
        - {name: commas, in: query, required: true, type: array, items: {type: string}}
        - {name: each, in: query, required: true, type: array, items: {type: integer}, collectionFormat: multi}
        - {name: pipes, in: query, required: true, type: array, items: {type: integer}, collectionFormat: pipes}
        - {name: tabs, in: query, type: array, items: {type: string}, collectionFormat: tsv}
      responses: &ok {"200": {description: Done.}}
    put:
      operationId: body
      parameters: [{name: note, in: body, required: true, schema: {$ref: "#/definitions/Note"}}]
      responses: *ok
    post:
      operationId: formData
      consumes: [application/x-www-form-urlencoded]
      parameters: [{name: text, in: formData, required: true, type: string}]
      responses: *ok
